"""From searches and feedback to a better answer, with no command typed."""

from plurals import KNOWN, TITLES, UNSEEN, fix, plural, typo
from servers import wait_for
from support import Sidecar, match


def test_a_running_sidecar_learns_from_its_users_and_so_does_its_replica(engine, redis_url, tmp_path_factory):
    index = engine.index(TITLES)
    options = ["--cluster", engine.url, "--index", index, "--redis", redis_url]
    with (
        Sidecar(tmp_path_factory.mktemp("first"), *options) as first,
        Sidecar(tmp_path_factory.mktemp("second"), *options) as second,
    ):

        def offers(sidecar, slip, nouns):
            return [sidecar.suggestions(index, match(slip(noun))) for noun in nouns]

        first.wait_until_ready(), second.wait_until_ready()
        assert offers(second, plural, UNSEEN[:1]) == [[fix(UNSEEN[0])]]
        offers(first, typo, KNOWN), offers(first, plural, KNOWN[:40])
        events = [
            {
                "action": action,
                "typed": slip(noun),
                "suggested": fix(noun),
                "position": 1,
                "user": f"{noun} {user}",
            }
            for action, slip in [("complaint", plural), ("click", typo)]
            for noun in KNOWN[:40]
            for user in "ab"
        ]
        first.admin.ok(
            "POST", "/v1/SendFeedback", {"events": events}, {"Authorization": f"Bearer {first.token}"}
        )
        for sidecar in (first, second):
            wait_for(lambda: offers(sidecar, plural, UNSEEN[:1]) == [[]], 240)  # noqa: B023
            assert offers(sidecar, plural, UNSEEN).count([]) >= 18
            assert [each[:1] for each in offers(sidecar, typo, UNSEEN)] == [[fix(noun)] for noun in UNSEEN]
