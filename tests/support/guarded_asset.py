"""The demo's asset chaincode behind one guard, which every peer dials, and three of its users."""

import json
import uuid

import yaml
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.consortium import Consortium
from support.guard import Guard, eventually, refusal_in
from support.ports import free_port
from support.signer import public_der
from support.user import RefusedError, User

NAME = "guarded-asset"


def _changed_copy(path, changes):
    copy = path.with_stem(uuid.uuid4().hex)
    copy.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | (changes or {})))
    return copy


class Site:
    """`key` is enrolled to `user`. `admin` is of Org1 too, and `outsider` of Org2."""

    def __init__(self, selvage, serve, network, folder, listen, package_id):
        self.serve = serve
        self.consortium = Consortium(selvage, serve, network, folder)
        self.consortium.change_rule(chaincode=NAME, from_block=0)
        self.user, self.admin, self.outsider = (
            serve.enter_context(User(network.profile(*who)))
            for who in (("org1", "user1"), ("org1", "admin"), ("org2", "user1"))
        )
        self.key, self.enrolment = self.enrol()
        upstream = f"127.0.0.1:{free_port()}"
        self._chaincode_options = ("--listen", upstream, "--id", package_id)
        self.start_chaincode()
        addresses = {"listen": listen, "upstream": upstream, "package_id": package_id}
        self.guard = Guard(serve, self.consortium, chaincode=NAME, **addresses)
        self._usual = dict(self.guard.settings)
        self.restart()

    def start_chaincode(self):
        self.chaincode = self.serve("demo", "chaincode", *self._chaincode_options)

    def enrol(self, *options, kind=mldsa.MLDSA65PrivateKey):
        key = kind.generate()
        public = self.consortium.dir / f"{uuid.uuid4().hex}.pub"
        public.write_bytes(public_der(key.public_key()))
        return key, self.consortium.enrol("--public", public, *options)

    def channels_with(self, trust=None, profile=None):
        """The guard's `channels`, with these keys changed in copies of its two files."""
        trust_file = _changed_copy(self.consortium.trust, trust)
        profile_file = _changed_copy(self.consortium.network.profile(), profile)
        return [{"trust": str(trust_file), "profile": str(profile_file)}]

    def restart(self, informed=True, **changes):
        """With its usual settings but for these. Returns once the peers have dialled again."""
        self.guard.settings = dict(self._usual)
        self.guard.start(**changes)
        if informed:
            eventually(lambda: self.guard.metric("view_age_seconds") >= 0)
        for user in (self.user, self.outsider):
            eventually(lambda user=user: "does not exist" in self.look("nothing", user))

    def look(self, asset, user=None):
        """Its owner, or the error: by an unsealed query."""
        user = user or self.user
        try:
            return json.loads(user.evaluate(user.propose(NAME, "ReadAsset", asset)))["owner"]
        except RefusedError as error:
            return str(error)

    def write(self, asset, user=None, **options):
        return (user or self.user).propose(NAME, "CreateAsset", asset, "buyer", "linen", **options)

    def outcome(self, proposal, user=None):
        """A refusal's code and advice, any other error, or "endorsed". Submits nothing."""
        try:
            (user or self.user).endorse(proposal)
        except RefusedError as error:
            return refusal_in(str(error)) or str(error)
        return "endorsed"
