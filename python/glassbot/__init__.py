"""Robot controllers you can read: train, explain, prove and export them.

The Gymnasium environments are in `glassbot.envs`.
"""

from . import _native
from ._commands import check, evaluate, evaluate_batch, explain, export, simplify, train
from ._inputs import Controller, Task
from ._results import Batch, Checked, Evaluation, Explanation, Exported, Simplified, Study, Trained
from ._shown import Picture
from ._study import study
from .errors import BadInput, Error, Failed

__version__ = _native.VERSION

__all__ = [
    "BadInput",
    "Batch",
    "Checked",
    "Controller",
    "Error",
    "Evaluation",
    "Explanation",
    "Exported",
    "Failed",
    "Picture",
    "Simplified",
    "Study",
    "Task",
    "Trained",
    "check",
    "evaluate",
    "evaluate_batch",
    "explain",
    "export",
    "simplify",
    "study",
    "train",
]
