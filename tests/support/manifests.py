"""What deploy/ holds, as Compose, kustomize and Prometheus read it."""

import re
import shutil

import pytest
import yaml

from support.paths import ROOT
from support.program import Program

COMPOSE = ROOT / "deploy/compose"
KUBERNETES = ROOT / "deploy/kubernetes"
ALERTS = ROOT / "deploy/prometheus/alerts.yaml"


def validator(name, *options, env=None):
    if not shutil.which(name):
        pytest.skip(f"{name} is not on PATH; docs/deploy.md says where to get it")
    return Program(name, *options, env=env)


def overlay(variables, name="compose.yaml"):
    """That file, with ${NAME:?} and ${NAME:-DEFAULT} filled in."""

    def value(match):
        name, kind, default = match.groups()
        return variables[name] if kind == "?" else variables.get(name, default)

    def fill(node):
        if isinstance(node, dict):
            return {key: fill(item) for key, item in node.items()}
        if isinstance(node, list):
            return [fill(item) for item in node]
        return re.sub(r"\$\{(\w+):([?-])(.*?)\}", value, node) if isinstance(node, str) else node

    return fill(yaml.safe_load((COMPOSE / name).read_text()))


def kustomization():
    return yaml.safe_load((KUBERNETES / "kustomization.yaml").read_text())


def objects(*kinds):
    """The Kubernetes objects of these kinds, by name."""
    texts = ((KUBERNETES / name).read_text() for name in kustomization()["resources"])
    every = (each for text in texts for each in yaml.safe_load_all(text))
    return {each["metadata"]["name"]: each for each in every if each["kind"] in kinds}


def workloads():
    return objects("StatefulSet", "Deployment")


def config_maps(trust):
    """The keys and values of each, once the user has added this text as the trust file."""

    def entries(generator):
        yield from (literal.split("=", 1) for literal in generator.get("literals", ()))
        for file in (KUBERNETES / name for name in generator.get("files", ())):
            yield file.name, trust if file.name == "trust.yaml" else file.read_text()

    return {each["name"]: dict(entries(each)) for each in kustomization()["configMapGenerator"]}


def alert_rules():
    groups = yaml.safe_load(ALERTS.read_text())["groups"]
    return {rule["alert"]: rule for group in groups for rule in group["rules"]}
