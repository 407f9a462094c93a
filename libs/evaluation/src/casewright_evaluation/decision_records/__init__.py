"""The autonomy decision record: the questions, what the answers support, and the document."""
