package didyoumean;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.opensearch.ExceptionsHelper;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.core.rest.RestStatus;

/** Runs the checks of one RescueResponse, as proto/didyoumean/v1 describes. */
final class Checks {
    private static final CompletableFuture<String> FAILED = CompletableFuture.completedFuture(null);

    private final Caller caller;
    /** The checks for the words of one candidate are often the same search. */
    private final Map<ByteString, CompletableFuture<SearchResponse>> searches = new ConcurrentHashMap<>();

    Checks(Caller caller) {
        this.caller = caller;
    }

    /** For each candidate, a text that holds its first changed word, or null if it must not be shown. */
    CompletableFuture<List<String>> evidence(Message answer) {
        ByteString mustBeEmpty = answer.bytes("must_be_empty");
        CompletableFuture<Boolean> open = mustBeEmpty.isEmpty()
                ? CompletableFuture.completedFuture(true)
                : caller.search(mustBeEmpty)
                        .handle((reply, failure) -> failure == null && Hook.isComplete(reply) && Hook.isEmpty(reply));
        return all(answer.children("candidates").stream().map(this::candidate).toList())
                .thenCombine(open, (texts, isOpen) -> texts.stream().map(text -> isOpen ? text : null).toList());
    }

    private CompletableFuture<String> candidate(Message candidate) {
        return all(candidate.children("checks").stream()
                        .map(check -> attempt(check, check.children("attempts"), false))
                        .toList())
                .thenApply(texts -> texts.stream().allMatch(Objects::nonNull) ? texts.get(0) : null);
    }

    private CompletableFuture<String> attempt(Message check, List<Message> attempts, boolean fellBack) {
        Message attempt = attempts.get(0);
        return searches.computeIfAbsent(attempt.bytes("body"), caller::search).handle((reply, failure) -> {
            if (failure != null) {
                // A cluster that is shedding load is not asked again.
                boolean shedding = ExceptionsHelper.status(failure) == RestStatus.TOO_MANY_REQUESTS;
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
