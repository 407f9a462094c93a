"""Insurance claims: which required documents are missing, and the letter that asks for them."""
