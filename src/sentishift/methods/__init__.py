"""The methods, imported by name so that one is loaded, and cached, without the others."""

AUTO, BASELINE = "auto", "source-only"
METHODS = {
    "source-only": "sentishift.methods.source_only:SourceOnly",
    "c-cyclegan": "sentishift.methods.c_cyclegan:CCycleGAN",
    "wdirl-cmd": "sentishift.methods.wdirl:WeightedCMD",
    "wdirl-dann": "sentishift.methods.wdirl:WeightedDANN",
    "cmd": "sentishift.methods.dirl:CMD",
    "dann": "sentishift.methods.dirl:DANN",
    "adda": "sentishift.methods.adda:ADDA",
    "daan": "sentishift.methods.daan:DAAN",
    "mdan": "sentishift.methods.mdan:MDAN",
    "moe": "sentishift.methods.moe:MixtureOfExperts",
    "cmss": "sentishift.methods.cmss:CMSS",
    "mdan-cyclegan": "sentishift.methods.mdan_cyclegan:AlignedCycleGAN",
}
