import os

from hypothesis import HealthCheck, Phase, settings

os.environ["MPLBACKEND"] = "agg"

settings.register_profile("long", max_examples=600, deadline=None, suppress_health_check=list(HealthCheck))
# Shrinking a failure can take minutes, so only the long profile does.
settings.register_profile(
    "quick", settings.get_profile("long"), max_examples=30, derandomize=True, phases=[Phase.explicit, Phase.generate]
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
