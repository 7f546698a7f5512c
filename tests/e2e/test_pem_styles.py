"""A user whose certificate's PEM is unusual, and good for Fabric, is enrolled and seals."""

import shutil

import pytest
import yaml

from support.pem_styles import STYLES


@pytest.mark.parametrize("how", ["profile", "--cert", "--certs"])
@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_is_enrolled_and_seals(consortium, network, tmp_path, key, style, how):
    given = network.profile()
    profile = yaml.safe_load(given.read_text())
    msp = shutil.copytree(given.parent / profile["msp_dir"], tmp_path / "users/msp")
    (certificate,) = msp.glob("signcerts/*")
    certificate.write_bytes(style(certificate.read_bytes()))
    paths = {"msp_dir": msp} | {
        name: given.parent / profile[name] for name in ["tls_ca"] if name in profile
    }
    own = tmp_path / "own.yaml"
    own.write_text(yaml.safe_dump(profile | {name: str(path) for name, path in paths.items()}))

    if how == "--certs":
        name = consortium.enrol("--certs", msp.parent)["keys"][0]["key"]
    else:
        name = "user"
        consortium.new_client(
            name, *(("--cert", certificate) if how == "--cert" else ("--profile", own))
        )
    commit = consortium.write(key, "--seal", name, "--profile", own)
    assert consortium.audit(commit)["transactions"]["verified"] == 1
