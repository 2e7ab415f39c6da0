package didyoumean;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.threadpool.ThreadPool;

/** Tells the sidecar, twice a second, how many searches there were and what was shown. */
final class Reporter {
    private static final int MAX_PER_REPORT = 1024;
    private static final int MAX_WATCHED = 16 * MAX_PER_REPORT;

    private record Count(int searches, int empty) {
        Count plus(Count other) {
            return new Count(searches + other.searches, empty + other.empty);
        }
    }

    private final Map<String, Count> counts = new ConcurrentHashMap<>();
    private final BlockingQueue<Map<String, ?>> outcomes = new ArrayBlockingQueue<>(MAX_PER_REPORT);
    private final Set<String> watched = ConcurrentHashMap.newKeySet();
    private final Sidecar sidecar;

    Reporter(Sidecar sidecar, ThreadPool threads) {
        this.sidecar = sidecar;
        threads.scheduleWithFixedDelay(this::send, TimeValue.timeValueMillis(500), ThreadPool.Names.GENERIC);
    }

    void count(String index, boolean empty) {
        if (counts.size() < MAX_PER_REPORT || counts.containsKey(index)) {
            counts.merge(index, new Count(1, empty ? 1 : 0), Count::plus);
        }
    }

    void add(Map<String, ?> outcome) {
        outcomes.offer(outcome);
    }

    /** Whether the sidecar wants to see this name's searches even when they have hits. */
    boolean isWatched(String index) {
        return watched.contains(index);
    }

    private void send() {
        Sidecar.Connection connection = sidecar.pick();
        if (connection == null) {
            return;
        }
        List<String> names = counts.keySet().stream().limit(MAX_PER_REPORT).toList();
        List<Map<String, ?>> counted = new ArrayList<>();
        for (String name : names) {
            Count count = counts.remove(name);
            counted.add(Map.of("index", name, "searches", count.searches(), "empty", count.empty()));
        }
        List<Map<String, ?>> shown = new ArrayList<>();
        outcomes.drainTo(shown, MAX_PER_REPORT);
        connection.call(Sidecar.REPORT, Map.of("counts", counted, "outcomes", shown), TimeUnit.SECONDS.toNanos(5))
                .thenAccept(response -> {
                    Set<String> wanted = Set.copyOf(response.texts("watched"));
                    if (watched.size() > MAX_WATCHED) {
                        watched.clear();
                    }
                    names.stream().filter(name -> !wanted.contains(name)).forEach(watched::remove);
                    watched.addAll(wanted);
                });
    }
}
