"""What services and packs agree on: messages, the run contract and the pack protocol. No I/O."""
