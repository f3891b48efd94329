"""What is known of vectors and of the transfers that read and write them."""
