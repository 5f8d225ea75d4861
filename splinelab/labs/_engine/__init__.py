"""What runs every lab, and knows nothing of splines. Start at `lab.py`."""
