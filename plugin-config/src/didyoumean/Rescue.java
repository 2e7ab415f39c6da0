package didyoumean;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.core.action.ActionListener;
import org.opensearch.threadpool.Scheduler;
import org.opensearch.threadpool.ThreadPool;

/**
 * One search that found nothing: ask the sidecar, run its checks as the caller, and show what passes.
 * Whatever goes wrong, the caller is answered exactly once, by the deadline, with the best that is ready.
 */
final class Rescue {
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final int MAX_ASKS = 4;
    private static final int MAX_FIRST_HIT = 200;
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    /** A response to give, and the Outcome to report with it, if any. */
    private record Result(SearchResponse response, Map<String, ?> outcome) {}

    private final Hook hook;
    private final UserSearch search;
    private final SearchResponse original;
    private final ActionListener<SearchResponse> listener;
    private final Caller caller;
    private final Checks checks;
    private final AtomicBoolean answered = new AtomicBoolean();
    private volatile Result best;
    private volatile Scheduler.Cancellable timer;

    Rescue(Hook hook, UserSearch search, SearchResponse response, ActionListener<SearchResponse> listener) {
        this.hook = hook;
        this.search = search;
        this.original = response;
        this.listener = listener;
        caller = new Caller(hook, search);
        checks = new Checks(caller::search);
        best = new Result(response, null);
    }

    /** The first RescueRequest for a search. Throws if its body is too long. */
    static Map<String, ?> question(UserSearch search, boolean hasHits, boolean totalUnknown) {
        SearchRequest request = search.request();
        ByteString body = ByteString.copyFromUtf8(search.source().toString());
        if (body.size() > MAX_BODY_BYTES) {
            throw new IllegalArgumentException("the search's body is too long");
        }
        return Map.of(
                "index", String.join(",", request.indices()),
                "body", body,
                "params", request.scroll() == null ? List.of() : List.of(Map.of("key", "scroll", "value", "yes")),
                "total_unknown", totalUnknown,
                "has_hits", hasHits,
                "unrecorded", !search.recorded(),
                "asked_mode", search.askedMode(),
                "asks_left", MAX_ASKS - 1);
    }

    /** `early` is the first answer, if it has been asked for already, or else null. */
    CompletableFuture<Void> run(Sidecar.Connection connection, CompletableFuture<Message> early) {
        int asksLeft = MAX_ASKS - 1;
        return DONE.thenCompose(start ->
                        check(connection, early == null ? ask(connection, List.of(), asksLeft) : early, List.of(), asksLeft))
                .whenComplete((done, failure) -> answer());
    }

    private CompletableFuture<Message> ask(Sidecar.Connection connection, List<String> failed, int asksLeft) {
        Map<String, Object> asked =
                new HashMap<>(question(search, !Hook.isEmpty(original), original.getHits().getTotalHits() == null));
        asked.putAll(Map.of("failed_premises", failed, "asks_left", asksLeft));
        return connection.call(Sidecar.RESCUE, asked, caller.nanosLeft());
    }

    private CompletableFuture<Void> check(
            Sidecar.Connection connection, CompletableFuture<Message> asked, List<String> failed, int asksLeft) {
        return asked.thenCompose(answer -> {
            boolean settled = answer.children("candidates").isEmpty() && answer.children("premises").isEmpty();
            if (settled || Suggestions.hasOptions(original, answer.text("suggester"))) {
                return DONE;
            }
            if (timer == null) { // Until now, the call's own deadline has stood guard.
                timer = hook.threads.schedule(
                        this::answer, TimeValue.timeValueNanos(caller.nanosLeft()), ThreadPool.Names.GENERIC);
            }
            return checks.findings(answer).thenCompose(found -> {
                if (found.failed().isEmpty() || asksLeft == 0) {
                    return show(answer, found.passed());
                }
                List<String> all = Stream.concat(failed.stream(), found.failed().stream()).toList();
                return check(connection, ask(connection, all, asksLeft - 1), all, asksLeft - 1);
            });
        });
    }

    private CompletableFuture<Void> show(Message answer, SortedMap<Integer, String> evidence) {
        List<Integer> passed = List.copyOf(evidence.keySet());
        List<Message> shown = passed.stream().map(answer.children("candidates")::get).toList();
        String firstHit = passed.isEmpty() ? "" : evidence.get(passed.get(0));
        List<String> names = new ArrayList<>(List.of(answer.text("suggester")));
        boolean silent = shown.isEmpty() || names.get(0).isEmpty();
        best = new Result(
                silent ? original : Suggestions.added(original, original, names, answer, shown),
                outcome(answer, passed, firstHit, false));

        Message replacement = answer.child("replacement");
        if (replacement.bytes("query").isEmpty() || !passed.contains(0)) {
            return DONE;
        }
        names.add(replacement.text("suggester"));
        return caller.searchAgain(replacement.bytes("query")).thenAccept(response -> {
            if (Hook.isComplete(response)) {
                best = new Result(
                        Suggestions.added(response, original, names, answer, shown.subList(0, 1)),
                        outcome(answer, List.of(0), firstHit, true));
            }
        });
    }

    private static Map<String, ?> outcome(Message answer, List<Integer> passed, String hit, boolean replaced) {
        int[] start = hit.codePoints().limit(MAX_FIRST_HIT).toArray();
        return Map.of(
                "receipt", answer.bytes("receipt"),
                "passed", passed,
                "first_hit", new String(start, 0, start.length),
                "replaced", replaced);
    }

    private void answer() {
        if (answered.compareAndSet(false, true)) {
            Result result = best;
            caller.run(() -> listener.onResponse(result.response()));
            if (timer != null) {
                timer.cancel();
            }
            if (result.outcome() != null) {
                hook.reporter.add(result.outcome());
            }
        }
    }
}
