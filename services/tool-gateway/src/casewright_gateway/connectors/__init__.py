"""The users' own systems as tools: MCP servers and HTTP endpoints that a file declares."""
