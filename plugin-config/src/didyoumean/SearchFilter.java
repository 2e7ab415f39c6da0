package didyoumean;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.logging.log4j.LogManager;
import org.opensearch.action.ActionRequest;
import org.opensearch.action.search.MultiSearchRequest;
import org.opensearch.action.search.SearchAction;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.action.support.ActionFilter;
import org.opensearch.action.support.ActionFilterChain;
import org.opensearch.cluster.service.ClusterService;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.action.ActionResponse;
import org.opensearch.core.tasks.TaskId;
import org.opensearch.tasks.Task;

/** Sees every action on the node, and gives the Hook the responses to users' searches on installed indices. */
final class SearchFilter implements ActionFilter {
    /** In a search's thread context: a flag that the pipeline processor sets, to have that search corrected. */
    static final String WANTED = "didyoumean.wanted";

    private static final String CHECK_GROUP = "didyoumean-check";
    /** Of one `_msearch`, so that one client cannot fill the report. */
    private static final int MAX_RECORDED_ITEMS = 4;
    private static final String SEARCH = "org.opensearch.action.search.TransportSearchAction";
    private static final Set<String> REST_SEARCHES = Set.of(
            "org.opensearch.rest.action.search.RestSearchAction",
            "org.opensearch.rest.action.search.RestMultiSearchAction",
            "org.opensearch.script.mustache.RestSearchTemplateAction",
            "org.opensearch.script.mustache.RestMultiSearchTemplateAction");

    private final Hook hook;
    private final ClusterService cluster;
    private final Installed installed;
    private final ThreadContext context;
    /** The users' running `_msearch` tasks, and how many items each has started. They start later, on other threads. */
    private final Map<TaskId, AtomicInteger> multiSearches = new ConcurrentHashMap<>();

    SearchFilter(Hook hook, ClusterService cluster, Installed installed) {
        this.hook = hook;
        this.cluster = cluster;
        this.installed = installed;
        context = hook.threads.getThreadContext();
    }

    /** After the security plugin. Before User Behavior Insights, which so logs what the typed query found. */
    @Override
    public int order() {
        return Integer.MAX_VALUE - 1;
    }

    @Override
    @SuppressWarnings({"unchecked", "removal"}) // The newer signature is missing from the first releases of 3.x.
    public <Request extends ActionRequest, Response extends ActionResponse> void apply(
            Task task, String action, Request request, ActionListener<Response> listener,
            ActionFilterChain<Request, Response> chain) {
        if (request instanceof MultiSearchRequest && comesFromRest()) {
            TaskId id = new TaskId(cluster.localNode().getId(), task.getId());
            multiSearches.put(id, new AtomicInteger());
            chain.proceed(task, action, request, ActionListener.runBefore(listener, () -> multiSearches.remove(id)));
        } else if (request instanceof SearchRequest search && action.equals(SearchAction.NAME)) {
            // An item of an `_msearch` inherits the context of an earlier one.
            try (ThreadContext.StoredContext outer = context.newStoredContext(true, List.of(WANTED))) {
                var watching = watch(search, (ActionListener<SearchResponse>) listener);
                chain.proceed(task, action, request, (ActionListener<Response>) watching);
            }
        } else {
            chain.proceed(task, action, request, listener);
        }
    }

    private ActionListener<SearchResponse> watch(SearchRequest request, ActionListener<SearchResponse> listener) {
        try {
            AtomicInteger items = multiSearches.get(request.getParentTask());
            boolean recorded = items == null || items.incrementAndGet() <= MAX_RECORDED_ITEMS;
            UserSearch search = isUsers(request) ? UserSearch.of(request, context, recorded) : null;
            if (search == null) {
                return listener;
            }
            AtomicBoolean wanted = new AtomicBoolean(installed.covers(request.indices()));
            context.putTransient(WANTED, wanted);
            CompletableFuture<Message> early = wanted.get() ? hook.askEarly(search) : null;
            return ActionListener.delegateFailure(listener, (unused, response) -> {
                if (wanted.get()) {
                    hook.process(search, early, response, listener);
                } else {
                    listener.onResponse(response);
                }
            });
        } catch (RuntimeException failure) {
            LogManager.getLogger(SearchFilter.class).debug("a search was passed on uncorrected", failure);
            return listener;
        }
    }

    /** The proxy's checks also come over REST, and some releases of the security plugin drop their mode header. */
    private boolean isUsers(SearchRequest request) {
        if (request.source() == null
                || request.source().stats() != null && request.source().stats().contains(CHECK_GROUP)) {
            return false;
        }
        return request.getParentTask().isSet() ? multiSearches.containsKey(request.getParentTask()) : comesFromRest();
    }

    /**
     * Whether a REST search endpoint started this action itself. Only there can a reply show a suggestion to a
     * person: the gRPC API fails on one, and SQL, alerting or `_rank_eval` would take replaced hits for their own.
     * Nothing in a request or its context tells these apart, so this reads the call stack.
     */
    private static boolean comesFromRest() {
        return StackWalker.getInstance().walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                .filter(name -> name.equals(SEARCH) || REST_SEARCHES.contains(name))
                .findFirst()
                .map(REST_SEARCHES::contains)
                .orElse(false));
    }
}
