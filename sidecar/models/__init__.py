"""The correction models. Start at `models.py` to use them, and at `train.py` to train them."""
