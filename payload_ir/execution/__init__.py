"""A reference machine that runs payload functions under a memory checker."""
