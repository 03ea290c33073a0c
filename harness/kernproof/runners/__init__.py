"""A runner turns an image into bytes."""
