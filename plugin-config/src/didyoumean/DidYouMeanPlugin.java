package didyoumean;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.opensearch.action.support.ActionFilter;
import org.opensearch.cluster.metadata.IndexNameExpressionResolver;
import org.opensearch.cluster.service.ClusterService;
import org.opensearch.common.settings.Setting;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.xcontent.NamedXContentRegistry;
import org.opensearch.env.Environment;
import org.opensearch.env.NodeEnvironment;
import org.opensearch.plugins.ActionPlugin;
import org.opensearch.plugins.Plugin;
import org.opensearch.plugins.SearchPipelinePlugin;
import org.opensearch.repositories.RepositoriesService;
import org.opensearch.rest.RestHeaderDefinition;
import org.opensearch.script.ScriptService;
import org.opensearch.search.pipeline.Processor;
import org.opensearch.search.pipeline.SearchPipelineService;
import org.opensearch.search.pipeline.SearchResponseProcessor;
import org.opensearch.threadpool.ThreadPool;
import org.opensearch.transport.client.Client;
import org.opensearch.watcher.ResourceWatcherService;

/** Registers the action filter and the response processor. It holds no correction logic. Start at SearchFilter. */
public final class DidYouMeanPlugin extends Plugin implements SearchPipelinePlugin, ActionPlugin {
    private Sidecar sidecar;
    private SearchPipelineService pipelines;
    private SearchFilter filter;

    @Override
    public List<Setting<?>> getSettings() {
        return NodeSettings.ALL;
    }

    @Override
    public Collection<RestHeaderDefinition> getRestHeaders() {
        return List.of(new RestHeaderDefinition(Hook.MODE_HEADER, true));
    }

    @Override
    public Collection<Object> createComponents(
            Client client, ClusterService cluster, ThreadPool threads, ResourceWatcherService watcher,
            ScriptService scripts, NamedXContentRegistry parsers, Environment environment,
            NodeEnvironment node, NamedWriteableRegistry writeables, IndexNameExpressionResolver names,
            Supplier<RepositoriesService> repositories) {
        sidecar = new Sidecar(environment, threads);
        threads.getThreadContext().registerThreadContextStatePropagator(new FilterLevelSecurity());
        Hook hook = new Hook(environment.settings(), sidecar, client, threads, parsers, () -> pipelines, names);
        filter = new SearchFilter(hook, cluster, new Installed(cluster, names));
        return List.of();
    }

    @Override
    public List<ActionFilter> getActionFilters() {
        return List.of(filter);
    }

    @Override
    public Map<String, Processor.Factory<SearchResponseProcessor>> getResponseProcessors(Parameters node) {
        pipelines = node.searchPipelineService;
        return Map.of(RescueProcessor.TYPE, (factories, tag, description, ignoreFailure, options, context) -> {
            // Release 0.1.0 kept notes here. A searcher can define a pipeline, so no option has an effect.
            options.remove("installed_for");
            return new RescueProcessor(node.threadContext, tag, description, ignoreFailure);
        });
    }

    @Override
    public void close() {
        if (sidecar != null) {
            sidecar.close();
        }
    }
}
