"""Carries requests to an offline root and back."""


class Courier:
    def __init__(self, consortium, offline):
        self.consortium = consortium
        self.offline = offline  # knows of no peer, signer or trust file
        self.root = consortium.roots["org1"]
        self.trips = 0

    def prepare(self, command, *options):
        self.trips += 1
        self.request = self.consortium.dir / f"request{self.trips}.json"
        self.signed = self.request.with_suffix(".signed")
        public = self.root.with_suffix(".pub")
        words = self.consortium.words(
            command, *options, "--prepare", self.request, authority=public
        )
        return self.consortium.run.ok(*words).json()

    def sign(self, *options, root=None):
        files = ("--authority", root or self.root, "--out", self.signed, self.request)
        return self.offline("root", "sign", *files, *options)

    def submit(self, path=None, options=()):
        trust = ("--trust", self.consortium.trust)
        return self.consortium.run(
            "root", "submit", *trust, *options, "--json", path or self.signed
        )
