package didyoumean;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.common.CheckedFunction;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.common.xcontent.json.JsonXContent;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.xcontent.DeprecationHandler;
import org.opensearch.core.xcontent.XContentParser;
import org.opensearch.index.query.AbstractQueryBuilder;
import org.opensearch.search.Scroll;
import org.opensearch.search.builder.SearchSourceBuilder;

/** Searches as whoever sent a request: with their identity, headers, indices, routing and preference. */
final class Caller {
    private final Hook hook;
    private final SearchRequest request;
    /** Callbacks arrive on threads that have lost it, where a search would run as the node itself. */
    private final Supplier<ThreadContext.StoredContext> identity;
    private final long deadline;

    Caller(Hook hook, SearchRequest request) {
        this.hook = hook;
        this.request = request;
        identity = hook.threads.getThreadContext().newRestorableContext(false);
        deadline = System.nanoTime() + hook.deadlineNanos;
    }

    long nanosLeft() {
        return Math.max(0, deadline - System.nanoTime());
    }

    /** A copy of the search as it ran. The request processors have had their turn, so it has no pipeline. */
    SearchSourceBuilder source() {
        return request.source().shallowCopy().searchPipelineSource(null).pipeline(null).verbosePipeline(false);
    }

    void run(Runnable action) {
        try (ThreadContext.StoredContext restored = identity.get()) {
            action.run();
        }
    }

    CompletableFuture<SearchResponse> search(ByteString body) {
        return search(body, SearchSourceBuilder::fromXContent);
    }

    /** The caller's own search, with its paging, sorting and aggregations, and another query. */
    CompletableFuture<SearchResponse> searchAgain(ByteString query) {
        return search(query, parser -> {
            SearchSourceBuilder source = source().query(AbstractQueryBuilder.parseInnerQueryBuilder(parser));
            // User Behavior Insights logs the search that this one is part of.
            return source.ext(source.ext().stream().filter(ext -> !ext.getWriteableName().equals("ubi")).toList());
        });
    }

    private CompletableFuture<SearchResponse> search(
            ByteString json, CheckedFunction<XContentParser, SearchSourceBuilder, IOException> read) {
        CompletableFuture<SearchResponse> result = new CompletableFuture<>();
        try (ThreadContext.StoredContext restored = identity.get();
                XContentParser parser = JsonXContent.jsonXContent.createParser(
                        hook.parsers, DeprecationHandler.IGNORE_DEPRECATIONS, json.toByteArray())) {
            long millis = nanosLeft() / 1_000_000;
            if (millis == 0) {
                throw new TimeoutException();
            }
            SearchRequest search = new SearchRequest(request).source(read.apply(parser));
            search.scroll((Scroll) null).pipeline("_none");
            search.setCancelAfterTimeInterval(TimeValue.timeValueMillis(millis));
            hook.client.search(search, ActionListener.wrap(result::complete, result::completeExceptionally));
        } catch (IOException | TimeoutException | RuntimeException failure) {
            result.completeExceptionally(failure);
        }
        return result;
    }
}
