python prepare.py
python system.py
