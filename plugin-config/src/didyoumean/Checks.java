package didyoumean;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.opensearch.ExceptionsHelper;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.core.rest.RestStatus;

/** Runs the checks of one search, through all the answers to it, as proto/didyoumean/v1 describes. */
final class Checks {
    private static final CompletableFuture<String> FAILED = CompletableFuture.completedFuture(null);

    /**
     * @param passed by the position of each candidate that passes, a text that holds its first changed word
     * @param failed the premises to ask again with
     */
    record Findings(SortedMap<Integer, String> passed, List<String> failed) {}

    private final Function<ByteString, CompletableFuture<SearchResponse>> run;
    /** Checks are often the same search, and none is sent twice. */
    private final Map<ByteString, CompletableFuture<SearchResponse>> searches = new ConcurrentHashMap<>();
    private volatile boolean shedding;

    Checks(Function<ByteString, CompletableFuture<SearchResponse>> run) {
        this.run = run;
    }

    CompletableFuture<Findings> findings(Message answer) {
        ByteString mustBeEmpty = answer.bytes("must_be_empty");
        CompletableFuture<Boolean> open = mustBeEmpty.isEmpty()
                ? CompletableFuture.completedFuture(true)
                : searches.computeIfAbsent(mustBeEmpty, run)
                        .handle((reply, failure) -> failure == null && Hook.isComplete(reply) && Hook.isEmpty(reply));
        List<Message> candidates = answer.children("candidates");
        List<Message> checks = Stream.concat(
                candidates.stream().flatMap(each -> each.children("checks").stream()),
                answer.children("premises").stream()).toList();
        return all(checks.stream().map(check -> attempt(check, check.children("attempts"), false)).toList())
                .thenCombine(open, (texts, isOpen) -> {
                    Findings found = new Findings(new TreeMap<>(), new ArrayList<>());
                    if (!isOpen || shedding) {
                        return found;
                    }
                    for (int position = 0, first = 0; position < candidates.size(); position++) {
                        List<String> own = texts.subList(first, first += candidates.get(position).children("checks").size());
                        if (own.stream().allMatch(Objects::nonNull)) {
                            found.passed().put(position, own.get(0));
                        }
                    }
                    IntStream.range(0, checks.size())
                            .filter(number -> texts.get(number) == null)
                            .forEach(number -> found.failed().add(checks.get(number).text("premise")));
                    return found;
                });
    }

    private CompletableFuture<String> attempt(Message check, List<Message> attempts, boolean fellBack) {
        Message attempt = attempts.get(0);
        return searches.computeIfAbsent(attempt.bytes("body"), run).handle((reply, failure) -> {
            if (failure != null) {
                // A cluster that is shedding load is not asked again.
                if (ExceptionsHelper.status(failure) == RestStatus.TOO_MANY_REQUESTS) {
                    shedding = true;
                }
                return fellBack || shedding ? FAILED : attempt(check, List.of(check.child("fallback")), true);
            }
            Literal read = new Literal(reply.getHits());
            String text = read.holding(check.text("word"));
            boolean goOn = text == null
                    && attempts.size() > 1
                    && read.longestPage() >= attempt.number("full_page")
                    && read.bytes() <= attempt.number("max_reply_bytes");
            return goOn
                    ? attempt(check, attempts.subList(1, attempts.size()), false)
                    : CompletableFuture.completedFuture(text);
        }).thenCompose(next -> next);
    }

    private static CompletableFuture<List<String>> all(List<CompletableFuture<String>> parts) {
        return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> parts.stream().map(CompletableFuture::join).toList());
    }
}
