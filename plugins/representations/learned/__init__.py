"""What the learned representations share: networks, weight files and the trainer."""
