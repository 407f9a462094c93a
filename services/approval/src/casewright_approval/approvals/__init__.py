"""An approval from its request to its decision. Start reading at `lifecycle`."""
