from pcfgc.plugin import hookimpl


@hookimpl
def pcfgc_backends() -> list[type]:
    return []
