package didyoumean;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opensearch.action.support.IndicesOptions;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.metadata.ComponentTemplate;
import org.opensearch.cluster.metadata.IndexAbstraction;
import org.opensearch.cluster.metadata.IndexNameExpressionResolver;
import org.opensearch.cluster.metadata.Metadata;
import org.opensearch.cluster.service.ClusterService;
import org.opensearch.common.regex.Regex;

/**
 * The name patterns that `didyoumean install` recorded. Each is in the `_meta` of an empty component template,
 * which means nothing to a node without the plugin. The twin of this class is sidecar/cluster/patterns.py.
 */
final class Installed {
    private static final String KEY = "didyoumean_pattern";

    /** The indices that the patterns stand for, in one version of the cluster's metadata. */
    private record Covered(Metadata metadata, Set<String> indices) {}

    private final ClusterService cluster;
    private final IndexNameExpressionResolver names;
    private volatile Covered covered = new Covered(null, Set.of());

    Installed(ClusterService cluster, IndexNameExpressionResolver names) {
        this.cluster = cluster;
        this.names = names;
    }

    /** Whether a pattern matches an index behind these names: its own name, an alias or its data stream. */
    boolean covers(String[] searched) {
        ClusterState state = cluster.state();
        Covered known = covered;
        if (known.metadata() != state.metadata()) {
            covered = known = new Covered(state.metadata(), indices(state.metadata()));
        }
        return !known.indices().isEmpty()
                && Arrays.stream(names.concreteIndexNames(state, IndicesOptions.lenientExpandOpen(), true, searched))
                        .anyMatch(known.indices()::contains);
    }

    private static Set<String> indices(Metadata metadata) {
        List<String> patterns = metadata.componentTemplates().values().stream()
                .map(ComponentTemplate::metadata)
                .filter(meta -> meta != null && meta.get(KEY) instanceof String)
                .map(meta -> (String) meta.get(KEY))
                .toList();
        return patterns.stream()
                .flatMap(pattern -> matching(metadata, pattern))
                .flatMap(name -> name.getIndices().stream())
                .filter(index -> !index.isSystem())
                .map(index -> index.getIndex().getName())
                .collect(Collectors.toSet());
    }

    /** A name that starts with a dot is matched only by a pattern that does. */
    private static Stream<IndexAbstraction> matching(Metadata metadata, String pattern) {
        if (!Regex.isSimpleMatchPattern(pattern)) {
            return Stream.ofNullable(metadata.getIndicesLookup().get(pattern));
        }
        return metadata.getIndicesLookup().values().stream()
                .filter(each -> Regex.simpleMatch(pattern, each.getName()))
                .filter(each -> pattern.startsWith(".") || !each.getName().startsWith("."));
    }
}
