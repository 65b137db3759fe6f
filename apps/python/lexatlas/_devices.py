"""What there is to run on."""

import json
from typing import Any

from lexatlas import _core


def devices() -> list[dict[str, Any]]:
    """As `lexatlas devices --json`: each device, and why each missing kind is missing."""
    return list(json.loads(_core.describe_devices()))
