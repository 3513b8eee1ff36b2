"""The commands that read and write a review's record."""

_MODULES = {
    "plan": ("init", "amend"),
    "triage": ("seen", "label", "note"),
    "exclusions": ("exclude", "restore", "reason", "exclusions"),
    "reruns": ("reruns", "replace"),
    "history": ("undo", "log"),
    "decision": ("statement", "approve", "verify"),
}
COMMANDS = {name: f"{__name__}.{module}" for module, names in _MODULES.items() for name in names}
