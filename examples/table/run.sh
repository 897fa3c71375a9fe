aplysia train --data machines.csv --board icebreaker --out net
aplysia estimate lilarti --network net/network.npz --board icebreaker
aplysia build lilarti --network net/network.npz --board icebreaker --out chip
