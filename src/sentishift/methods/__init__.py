"""The methods, imported by name so that one is loaded, and cached, without the others."""

METHODS = {
    "source-only": "sentishift.methods.source_only:fit",
    "c-cyclegan": "sentishift.methods.c_cyclegan:fit",
    "wdirl-cmd": "sentishift.methods.wdirl:fit",
}
