"""Apache Kafka from its own jars, configured by KAFKA_* variables as the image is."""

from deploy.native import programs
from deploy.native.compose import Service
from deploy.native.network import Network, ports_in
from deploy.native.process import Launch
from deploy.native.volumes import Volumes

_ENTRYPOINT = """
java $KAFKA_OPTS kafka.tools.StorageTool format --ignore-formatted \\
    --cluster-id "$CLUSTER_ID" --config "$1"
exec java -Xmx512m $KAFKA_OPTS -Dlog4j2.level=INFO kafka.Kafka "$1"
"""


def ports(service: Service) -> list[int]:
    return ports_in(service.variable("KAFKA_LISTENERS"))


def launch(service: Service, network: Network, volumes: Volumes) -> Launch:
    every_interface = dict.fromkeys(["", "0.0.0.0"], service.name)
    variables = service.environment | {
        "KAFKA_LISTENERS": network.rewrite(service.variable("KAFKA_LISTENERS"), every_interface),
        "KAFKA_LOG_DIRS": str(volumes.folder(service.variable("KAFKA_LOG_DIRS"))),
    }
    for name in ("KAFKA_ADVERTISED_LISTENERS", "KAFKA_CONTROLLER_QUORUM_VOTERS"):
        variables[name] = network.rewrite(service.variable(name))
    java_options = variables.pop("KAFKA_OPTS", "")
    properties = volumes.root / f"{service.name}.properties"
    properties.write_text(_properties(variables), encoding="latin-1", errors="backslashreplace")
    return Launch(
        command=["sh", "-ec", _ENTRYPOINT, "kafka", str(properties)],
        environment={
            "PATH": programs.search_path(),
            "LC_ALL": "C.UTF-8",
            "CLASSPATH": str(programs.kafka_jars(service.version) / "*"),
            "KAFKA_OPTS": java_options,
            "CLUSTER_ID": service.variable("CLUSTER_ID"),
        },
        # A broker opens its port only when it is ready for requests.
        ports=network.ports(service.name),
    )


def _properties(variables: dict[str, str]) -> str:
    return "".join(
        f"{name.removeprefix('KAFKA_').lower().replace('_', '.')}={value}\n"
        for name, value in variables.items()
        if name.startswith("KAFKA_")
    )
