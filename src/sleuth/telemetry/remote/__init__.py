"""The user's own servers: Prometheus and Jaeger."""
