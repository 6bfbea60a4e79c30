"""`calibration-gate.yml` as frozen values, and the judges that it points at."""

from gate.project.config.judge import CurrentJudge, Stamps
from gate.project.config.load import DEFAULT_CONFIG, load_config, open_config
from gate.project.config.model import Config, Dimension, JudgeSettings, Kind, Pointer
from gate.project.config.scale import Scale

__all__ = [
    "DEFAULT_CONFIG",
    "Config",
    "CurrentJudge",
    "Dimension",
    "JudgeSettings",
    "Kind",
    "Pointer",
    "Scale",
    "Stamps",
    "load_config",
    "open_config",
]
