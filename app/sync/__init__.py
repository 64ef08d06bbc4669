"""What we read from GitHub or from a file, and how it enters the store. Nothing here writes to GitHub."""
