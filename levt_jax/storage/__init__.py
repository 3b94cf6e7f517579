"""What is kept on disk: model folders, checkpoints and compiled programs."""
