"""Side-by-side speed ratios against peers."""
