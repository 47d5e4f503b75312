"""What a Run says of itself: its summary, its cautions, and how well it mixed."""
