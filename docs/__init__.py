"""The programs that make the generated pages and pictures of the manual."""
