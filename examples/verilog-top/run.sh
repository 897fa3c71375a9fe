aplysia train --data ../table/machines.csv --hidden 6 --out net
aplysia verilog lilarti --network net/network.npz --bare --prefix watch --out ip
iverilog -o top.vvp top_tb.v top.v ip/rtl/watch_axis.v ip/rtl/watch_core.v
vvp top.vvp
