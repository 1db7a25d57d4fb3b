"""What running services report: the sink and its store, log files, Prometheus and Jaeger."""
