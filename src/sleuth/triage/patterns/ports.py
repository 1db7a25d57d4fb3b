"""The ports that name a service. Those that many programs share, such as 3000, 8080 and 9000, name none."""

THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "[::1]", "0.0.0.0")

_SERVICES = {
    "22": "SSH",
    "25": "SMTP",
    "389": "LDAP",
    "465": "SMTP",
    "587": "SMTP",
    "636": "LDAP",
    "1433": "SQL Server",
    "1521": "Oracle Database",
    "1883": "MQTT",
    "2181": "ZooKeeper",
    "2375": "Docker",
    "2376": "Docker",
    "2379": "etcd",
    "3306": "MySQL",
    "4222": "NATS",
    "4317": "OpenTelemetry",
    "4318": "OpenTelemetry",
    "5432": "PostgreSQL",
    "5671": "RabbitMQ",
    "5672": "RabbitMQ",
    "5984": "CouchDB",
    "6379": "Redis",
    "6432": "PgBouncer",
    "6443": "Kubernetes",
    "7233": "Temporal",
    "7687": "Neo4j",
    "8086": "InfluxDB",
    "8200": "Vault",
    "8500": "Consul",
    "9042": "Cassandra",
    "9092": "Kafka",
    "9200": "Elasticsearch",
    "11211": "Memcached",
    "11434": "Ollama",
    "26257": "CockroachDB",
    "26379": "Redis Sentinel",
    "27017": "MongoDB",
}


def service_on(port: str) -> str:
    """The port as a sentence names it."""
    return f"port {port} (usually {_SERVICES[port]})" if port in _SERVICES else f"port {port}"
