"""What pyproject.toml cannot say: kb/ and rules/ ship inside the package, and kernels/ is compiled."""

from setuptools import find_packages, setup

KNOWLEDGE = {"twoears_expert.kb": "kb", "twoears_expert.rules": "rules"}

setup(
    packages=[*find_packages(include=["twoears_expert*"]), *KNOWLEDGE],
    package_dir={"twoears_expert": "twoears_expert", **KNOWLEDGE},
)
