"""Moves the aliases `challenger` and `champion`, and notes on each version why."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from sentishift.config.runs import Promotion
from sentishift.data.records import Sources
from sentishift.errors import SentishiftError, one_line
from sentishift.promotion.evidence import Evidence
from sentishift.promotion.judging import Contender, Ruling, judge
from sentishift.promotion.turns import ABANDONED, turn, wait_until_decided
from sentishift.registry import (
    CHALLENGER,
    CHAMPION,
    DECISION_TAG,
    PENDING,
    REASON_TAG,
    REPLACED_TAG,
    aliased,
    load_registered,
    replaced_by,
)

GROUNDS_TAG = "sentishift.grounds_sha256"
PROMOTED, HELD, ROLLED_BACK = "promoted", "not promoted", "rolled back"
EVIDENCE_FILE = "reference.parquet"
MAX_REASON_LENGTH = 2000


def decide(
    client: MlflowClient,
    name: str,
    version: str,
    is_new: bool,
    challenger: Contender,
    reference: Sources | None,
    rules: Promotion,
) -> None:
    """A promotion stands, and so does a rollback. A refusal stands while its grounds do."""

    def grounds(champion: str | None) -> str:
        content = repr((champion, rules.automatic, rules.margin, reference and reference.sha256))
        return hashlib.sha256(content.encode()).hexdigest()

    if not is_new:
        # The run that made the version judges it, and one with the same inputs takes its word.
        wait_until_decided(client, name, int(version))
        noted, champion = (
            client.get_model_version(name, version).tags,
            aliased(client, name, CHAMPION),
        )
        is_appealed = noted.get(DECISION_TAG) == HELD and noted.get(GROUNDS_TAG) != grounds(
            champion
        )
        if noted.get(DECISION_TAG) != ABANDONED and not is_appealed:
            return None
        client.set_model_version_tag(name, version, DECISION_TAG, PENDING)
    run_id = str(client.get_model_version(name, version).run_id)
    with turn(client, name, version):
        while (champion := aliased(client, name, CHAMPION)) != version:
            client.set_registered_model_alias(name, CHALLENGER, version)
            ruling, earlier = _heard(client, name, champion, challenger, reference, rules)
            if ruling.promotes and earlier:
                keep_evidence(client, run_id, challenger.evidence.for_keeping(earlier))
            if aliased(client, name, CHAMPION) != champion:
                continue  # Someone moved it meanwhile.
            if ruling.promotes:
                return _crown(client, name, version, champion, ruling.reason)
            # Without the champion's evidence, nothing was compared: the next run tries again.
            basis = grounds(champion) if earlier else "none"
            client.set_model_version_tag(name, version, GROUNDS_TAG, basis)
            return _note(client, name, version, HELD, ruling.reason)
        # It was promoted by hand meanwhile, or by a run that was killed before it said so.
        return client.set_model_version_tag(name, version, DECISION_TAG, PROMOTED)


def _heard(
    client: MlflowClient,
    name: str,
    champion: str | None,
    challenger: Contender,
    reference: Sources | None,
    rules: Promotion,
) -> tuple[Ruling, Evidence | None]:
    if not champion:
        return Ruling(True, "There was no champion."), None
    if not rules.automatic:
        return Ruling(False, "promotion.automatic is off."), None
    try:
        evidence = _kept_evidence(client, str(client.get_model_version(name, champion).run_id))
        holder = Contender(load_registered(f"models:/{name}/{champion}"), evidence)
    except (MlflowException, OSError, ValueError, SentishiftError) as error:
        reason = (
            f"The champion, version {champion}, has no reference set or model that can be read "
            f"({one_line(error)}). Compare the two yourself, and promote this one by hand."
        )
        return Ruling(False, reason), None
    ruling = judge(challenger, holder, reference, rules.margin)
    return Ruling(ruling.promotes, f"Against version {champion}: {ruling.reason}"), evidence


def promote(client: MlflowClient, name: str, version: str | None, reason: str | None) -> str:
    """By hand. Without a version, it is the challenger."""
    champion, version = (
        aliased(client, name, CHAMPION),
        version or aliased(client, name, CHALLENGER),
    )
    if not version:
        raise SentishiftError(f"{name} has no challenger. Give the version to promote.")
    if version != champion:
        load_registered(f"models:/{name}/{version}")  # Services must be able to.
        _crown(client, name, version, champion, f"By hand. {reason or ''}")
    return version


def roll_back(client: MlflowClient, name: str, reason: str | None) -> str:
    """To the version that the champion replaced. Each further call goes one further back."""
    champion = aliased(client, name, CHAMPION)
    chain = replaced_by(client.get_model_version(name, champion)) if champion else []
    if not champion or not chain:
        raise SentishiftError(
            f"{name} has no earlier champion on record. Choose a version with "
            f"`sentishift models promote {name} VERSION`."
        )
    *others, earlier = chain
    load_registered(f"models:/{name}/{earlier}")
    client.set_registered_model_alias(name, CHAMPION, earlier)
    client.set_model_version_tag(name, champion, REPLACED_TAG, " ".join(others))
    _note(client, name, champion, ROLLED_BACK, f"By hand, to version {earlier}. {reason or ''}")
    return str(earlier)


def _crown(client: MlflowClient, name: str, version: str, old: str | None, reason: str) -> None:
    """In an order that a killed run can finish."""
    chain = replaced_by(client.get_model_version(name, version))
    if old and chain[-1:] != [old]:
        client.set_model_version_tag(name, version, REPLACED_TAG, " ".join([*chain, old]))
    _note(client, name, version, None, reason)
    if aliased(client, name, CHALLENGER) == version:
        client.delete_registered_model_alias(name, CHALLENGER)
    client.set_registered_model_alias(name, CHAMPION, version)
    client.set_model_version_tag(name, version, DECISION_TAG, PROMOTED)


def _note(client: MlflowClient, name: str, version: str, decision: str | None, reason: str) -> None:
    client.set_model_version_tag(name, version, REASON_TAG, reason.strip()[:MAX_REASON_LENGTH])
    if decision:
        client.set_model_version_tag(name, version, DECISION_TAG, decision)


def keep_evidence(client: MlflowClient, run_id: str, evidence: Evidence) -> None:
    """Beside the model and not in it, since it holds reviews."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / EVIDENCE_FILE
        pq.write_table(evidence.to_table(), path, write_page_checksum=True)
        client.log_artifact(run_id, str(path))


def _kept_evidence(client: MlflowClient, run_id: str) -> Evidence:
    with TemporaryDirectory() as scratch:
        path = client.download_artifacts(run_id, EVIDENCE_FILE, scratch)
        return Evidence.from_table(pq.read_table(path, page_checksum_verification=True))
