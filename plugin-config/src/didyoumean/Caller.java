package didyoumean;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.common.CheckedRunnable;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.common.xcontent.json.JsonXContent;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.xcontent.DeprecationHandler;
import org.opensearch.core.xcontent.XContentParser;
import org.opensearch.index.query.AbstractQueryBuilder;
import org.opensearch.search.builder.SearchSourceBuilder;
import org.opensearch.search.pipeline.PipelinedRequest;

/** Searches as whoever sent a request: with their identity, headers, indices, routing, preference and pipeline. */
final class Caller {
    private final Hook hook;
    private final UserSearch search;
    /** Callbacks arrive on threads that have lost it, where a search would run as the node itself. */
    private final Supplier<ThreadContext.StoredContext> identity;
    /** The context in which the engine answered, with its warnings for the reply. */
    private final Supplier<ThreadContext.StoredContext> answering;
    private final long deadline;

    Caller(Hook hook, UserSearch search) {
        this.hook = hook;
        this.search = search;
        ThreadContext context = hook.threads.getThreadContext();
        answering = context.newRestorableContext(false);
        identity = FilterLevelSecurity.undone(context, search.context());
        deadline = System.nanoTime() + hook.deadlineNanos;
    }

    long nanosLeft() {
        return Math.max(0, deadline - System.nanoTime());
    }

    /** Runs the action that answers the caller. */
    void run(Runnable action) {
        try (ThreadContext.StoredContext restored = answering.get()) {
            action.run();
        }
    }

    /** A check. Only the pipeline's request processors see it: the others may call a model, or need other fields. */
    CompletableFuture<SearchResponse> search(ByteString body) {
        CompletableFuture<SearchResponse> result = new CompletableFuture<>();
        asCaller(result, () -> {
            try (XContentParser parser = parser(body)) {
                SearchRequest check = search.with(SearchSourceBuilder.fromXContent(parser));
                PipelinedRequest pipelined = hook.pipelines.get().resolvePipeline(check, hook.names);
                pipelined.transformRequest(ActionListener.wrap(ready -> {
                    ready.source().searchPipelineSource(null);
                    asCaller(result, () -> send(new SearchRequest(ready).pipeline("_none"), result));
                }, result::completeExceptionally));
            }
        });
        return result;
    }

    /** The caller's own search, with its paging, sorting, aggregations and whole pipeline, and another query. */
    CompletableFuture<SearchResponse> searchAgain(ByteString query) {
        CompletableFuture<SearchResponse> result = new CompletableFuture<>();
        asCaller(result, () -> {
            try (XContentParser parser = parser(query)) {
                send(search.with(search.source().query(AbstractQueryBuilder.parseInnerQueryBuilder(parser))), result);
            }
        });
        return result;
    }

    private void asCaller(CompletableFuture<SearchResponse> result, CheckedRunnable<Exception> action) {
        try (ThreadContext.StoredContext restored = identity.get()) {
            action.run();
        } catch (Exception failure) {
            result.completeExceptionally(failure);
        }
    }

    private void send(SearchRequest request, CompletableFuture<SearchResponse> result) throws TimeoutException {
        long millis = nanosLeft() / 1_000_000;
        if (millis == 0) {
            throw new TimeoutException();
        }
        request.setCancelAfterTimeInterval(TimeValue.timeValueMillis(millis));
        hook.client.search(request, ActionListener.wrap(result::complete, result::completeExceptionally));
    }

    private XContentParser parser(ByteString json) throws IOException {
        return JsonXContent.jsonXContent.createParser(
                hook.parsers, DeprecationHandler.IGNORE_DEPRECATIONS, json.toByteArray());
    }
}
