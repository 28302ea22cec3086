"""Read and check users' data and arguments."""
