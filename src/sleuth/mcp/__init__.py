"""The MCP server: it checks each call, gives it to a worker process, and cuts the answer to size."""
