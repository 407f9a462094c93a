"""The queue of approvals, and the page on which one is decided."""
