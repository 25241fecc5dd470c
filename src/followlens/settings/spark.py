"""Settings that say where the work runs."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

Engine = Literal["auto", "threads", "spark"]


class SparkSettings(BaseModel):
    engine: Engine = Field(
        "auto",
        description="`spark` runs every stage on Spark and `threads` none. `auto` builds the "
        "corpus on Spark, and sweeps in threads if the master is local.",
    )
    workers: int | None = Field(None, ge=1, le=4096, description="Cores to use. Unset: all.")
    spark_master: str | None = Field(
        None, description="A Spark master, such as `spark://host:7077`. Unset: local."
    )
    spark_conf: dict[str, str] = Field({}, description="Further Spark properties.")
    java_home: Path | None = Field(
        None, description="The Java for Spark. Unset: the system's, or one installed on first use."
    )
