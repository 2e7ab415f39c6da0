"""When a running sidecar trains models."""

from dataclasses import dataclass
from enum import Enum


class AutoTrain(Enum):
    GPU = "gpu"
    ALWAYS = "always"
    NEVER = "never"


@dataclass(frozen=True, slots=True)
class TrainingSchedule:
    when: AutoTrain
    days: float
    """Models older than this are trained again. 0 for never."""
    minutes: float
