package didyoumean;

import java.util.concurrent.Semaphore;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.lucene.search.TotalHits;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.common.settings.Settings;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.xcontent.NamedXContentRegistry;
import org.opensearch.threadpool.ThreadPool;
import org.opensearch.transport.client.Client;

/** Sees every response of a pipeline, on a search thread, and starts a Rescue for those that found nothing. */
final class Hook {
    static final String MODE_HEADER = "X-Didyoumean-Mode";

    private static final Logger LOG = LogManager.getLogger(Hook.class);
    private static final int MAX_INDEX_LENGTH = 4096;

    final Client client;
    final ThreadPool threads;
    final NamedXContentRegistry parsers;
    final Reporter reporter;
    final long deadlineNanos;
    private final Sidecar sidecar;
    private final Semaphore inFlight;

    Hook(Settings settings, Sidecar sidecar, Client client, ThreadPool threads, NamedXContentRegistry parsers) {
        this.sidecar = sidecar;
        this.client = client;
        this.threads = threads;
        this.parsers = parsers;
        reporter = new Reporter(sidecar, threads);
        deadlineNanos = Options.DEADLINE.get(settings).nanos();
        inFlight = new Semaphore(Options.MAX_IN_FLIGHT.get(settings));
    }

    /** Never throws, never blocks, and never fails the listener. */
    void process(SearchRequest request, SearchResponse response, ActionListener<SearchResponse> listener) {
        String header = threads.getThreadContext().getHeader(MODE_HEADER);
        String asked = header == null ? "" : header.strip();
        String index = String.join(",", request.indices());
        if (asked.equalsIgnoreCase("off") || index.length() > MAX_INDEX_LENGTH || !isComplete(response)) {
            listener.onResponse(response);
            return;
        }
        boolean empty = isEmpty(response);
        if (!asked.equalsIgnoreCase("test")) {
            reporter.count(index, empty);
        }
        boolean wanted = (empty || reporter.isWatched(index)) && request.source() != null && !isPart(request);
        Sidecar.Connection connection = wanted ? sidecar.pick() : null;
        if (connection == null || !inFlight.tryAcquire()) {
            listener.onResponse(response);
            return;
        }
        // A place is held until the last check has ended, even past the deadline: that caps the cluster's load.
        new Rescue(this, request, response, listener).run(connection, index, asked).whenComplete((done, failure) -> {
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

    /**
     * Whether this is one cluster's part of a cross-cluster search, in which the others may have had hits.
     * The only public sign is that such a request has a fixed start time, while others answer with the clock.
     */
    private static boolean isPart(SearchRequest request) {
        long before = System.currentTimeMillis();
        long start = request.getOrCreateAbsoluteStartMillis();
        return start < before || start > System.currentTimeMillis();
    }
}
