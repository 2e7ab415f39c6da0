package didyoumean;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.lucene.search.TotalHits;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.cluster.metadata.IndexNameExpressionResolver;
import org.opensearch.common.settings.Settings;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.xcontent.NamedXContentRegistry;
import org.opensearch.search.pipeline.SearchPipelineService;
import org.opensearch.threadpool.ThreadPool;
import org.opensearch.transport.client.Client;

/** Sees the responses to users' searches, on a search thread, and starts a Rescue for those that found nothing. */
final class Hook {
    static final String MODE_HEADER = "X-Didyoumean-Mode";

    private static final Logger LOG = LogManager.getLogger(Hook.class);
    private static final int MAX_INDEX_LENGTH = 4096;

    final Client client;
    final ThreadPool threads;
    final NamedXContentRegistry parsers;
    final Supplier<SearchPipelineService> pipelines;
    final IndexNameExpressionResolver names;
    final Reporter reporter;
    final long deadlineNanos;
    private final Sidecar sidecar;
    private final Semaphore inFlight;

    Hook(
            Settings settings, Sidecar sidecar, Client client, ThreadPool threads, NamedXContentRegistry parsers,
            Supplier<SearchPipelineService> pipelines, IndexNameExpressionResolver names) {
        this.sidecar = sidecar;
        this.client = client;
        this.threads = threads;
        this.parsers = parsers;
        this.pipelines = pipelines;
        this.names = names;
        reporter = new Reporter(sidecar, threads);
        deadlineNanos = NodeSettings.DEADLINE.get(settings).nanos();
        inFlight = new Semaphore(NodeSettings.MAX_IN_FLIGHT.get(settings));
    }

    /**
     * Under a wider trigger, ask the sidecar while the search runs, supposing that it will have hits. A search of
     * well-known words then need not wait for it. Null if nothing was asked.
     */
    CompletableFuture<Message> askEarly(UserSearch search) {
        String index = String.join(",", search.request().indices());
        boolean wanted = reporter.isWatched(index) && !search.askedMode().equalsIgnoreCase("off");
        Sidecar.Connection connection = wanted ? sidecar.pick() : null;
        if (connection == null || !inFlight.tryAcquire()) {
            return null;
        }
        return CompletableFuture.completedFuture(search)
                .thenCompose(own -> connection.call(Sidecar.RESCUE, Rescue.question(own, true, false), deadlineNanos))
                .whenComplete((answer, failure) -> inFlight.release());
    }

    /** Never throws, never blocks, and never fails the listener. `early` is what `askEarly` gave. */
    void process(
            UserSearch search, CompletableFuture<Message> early, SearchResponse response,
            ActionListener<SearchResponse> listener) {
        String asked = search.askedMode();
        String index = String.join(",", search.request().indices());
        if (asked.equalsIgnoreCase("off") || index.length() > MAX_INDEX_LENGTH || !isComplete(response)) {
            listener.onResponse(response);
            return;
        }
        boolean empty = isEmpty(response);
        if (search.recorded() && !asked.equalsIgnoreCase("test")) {
            reporter.count(index, empty);
        }
        Sidecar.Connection connection = empty || reporter.isWatched(index) ? sidecar.pick() : null;
        if (connection == null || !inFlight.tryAcquire()) {
            listener.onResponse(response);
            return;
        }
        // A place is held until the last check has ended, even past the deadline: that caps the cluster's load.
        new Rescue(this, search, response, listener).run(connection, empty ? null : early).whenComplete((done, failure) -> {
            inFlight.release();
            if (failure != null) {
                LOG.debug("a search was passed on uncorrected", failure);
            }
        });
    }

    static boolean isComplete(SearchResponse response) {
        SearchResponse.Clusters clusters = response.getClusters();
        return !response.isTimedOut()
                && response.getTotalShards() > 0
                && response.getSuccessfulShards() == response.getTotalShards()
                && response.getFailedShards() == 0
                && (clusters == null || clusters.getSuccessful() == clusters.getTotal());
    }

    static boolean isEmpty(SearchResponse response) {
        TotalHits total = response.getHits().getTotalHits();
        return response.getHits().getHits().length == 0
                && (total == null || total.value() == 0 && total.relation() == TotalHits.Relation.EQUAL_TO);
    }
}
