package didyoumean;

import com.google.common.net.HostAndPort;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.opensearch.common.settings.Setting;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.common.util.concurrent.OpenSearchExecutors;
import org.opensearch.env.Environment;
import org.opensearch.threadpool.ThreadPool;

/**
 * The connections to the sidecars. One that fails or is late gets no more searches until it answers an empty
 * report, so a dead or frozen sidecar soon costs nothing. There are several to each IP address of each name, as
 * a connection reaches only one worker.
 */
final class Sidecar {
    static final MethodDescriptor<Map<String, ?>, Message> RESCUE = Message.method("Rescue");
    static final MethodDescriptor<Map<String, ?>, Message> REPORT = Message.method("Report");

    private static final Logger LOG = LogManager.getLogger(Sidecar.class);
    private static final TimeValue PROBE_EVERY = TimeValue.timeValueMillis(250);
    /** The JVM caches the answers, so this asks DNS far less often. */
    private static final TimeValue RESOLVE_EVERY = TimeValue.timeValueMillis(250);
    private static final long PROBE_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int DEFAULT_PORT = 443;
    private static final int MAX_RESPONSE_BYTES = 16 << 20;
    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    /** Only `resolve` uses it. */
    private final Map<HostAndPort, Map<InetAddress, List<Connection>>> byName = new LinkedHashMap<>();
    private volatile List<Connection> connections = List.of();
    private final int perAddress;
    private final SslContext tls;
    private final EventLoopGroup loop;
    private final String token;
    private Boolean wasReachable;

    Sidecar(Environment environment, ThreadPool threads) {
        Settings settings = environment.settings();
        token = NodeSettings.TOKEN.get(settings).toString().strip();
        loop = new NioEventLoopGroup(1, OpenSearchExecutors.daemonThreadFactory(settings, "didyoumean"));
        tls = NodeSettings.TLS.get(settings) ? tls(environment) : null;
        perAddress = NodeSettings.CONNECTIONS.get(settings);
        for (String name : NodeSettings.SIDECAR.get(settings)) {
            byName.put(HostAndPort.fromString(name).withDefaultPort(DEFAULT_PORT), new LinkedHashMap<>());
        }
        threads.scheduleWithFixedDelay(this::resolve, RESOLVE_EVERY, ThreadPool.Names.GENERIC);
        threads.scheduleWithFixedDelay(
                () -> connections.forEach(Connection::probe), PROBE_EVERY, ThreadPool.Names.GENERIC);
    }

    /** The least busy connection that works, or null. */
    Connection pick() {
        Connection best = null;
        for (Connection each : connections) {
            if (each.up && (best == null || each.calls.get() < best.calls.get())) {
                best = each;
            }
        }
        return best;
    }

    void close() {
        connections.forEach(each -> each.channel.shutdownNow());
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }

    /** Connects to a name's new addresses, and leaves those that it lost. If DNS fails, the last ones stay. */
    private void resolve() {
        byName.forEach((name, known) -> {
            try {
                List<InetAddress> found = List.of(InetAddress.getAllByName(name.getHost()));
                for (InetAddress address : List.copyOf(known.keySet())) {
                    if (!found.contains(address)) {
                        known.remove(address).forEach(each -> each.channel.shutdown());
                    }
                }
                for (InetAddress address : found) {
                    known.computeIfAbsent(
                            address, ip -> Stream.generate(() -> connect(name, ip)).limit(perAddress).toList());
                }
            } catch (UnknownHostException failure) {
                logChange(failure);
            }
        });
        connections = byName.values().stream().flatMap(each -> each.values().stream()).flatMap(List::stream).toList();
    }

    private Connection connect(HostAndPort name, InetAddress address) {
        // Given a host name here, gRPC would refuse an underscore, which a container's name may have.
        InetSocketAddress numeric = new InetSocketAddress(address.getHostAddress(), name.getPort());
        NettyChannelBuilder channel = NettyChannelBuilder.forAddress(numeric)
                .overrideAuthority(name.toString()) // The certificate is for the name.
                .eventLoopGroup(loop)
                .channelType(NioSocketChannel.class)
                .directExecutor() // Nothing that follows a call blocks, so it needs no other thread.
                .maxInboundMessageSize(MAX_RESPONSE_BYTES);
        return new Connection(tls == null ? channel.usePlaintext() : channel.sslContext(tls));
    }

    private synchronized void logChange(Throwable failure) {
        boolean reachable = pick() != null;
        if (!Boolean.valueOf(reachable).equals(wasReachable)) {
            wasReachable = reachable;
            if (reachable) {
                LOG.info("the sidecar answers");
            } else {
                LOG.warn("searches go uncorrected until the sidecar answers: {}", String.valueOf(failure));
            }
        }
    }

    private static SslContext tls(Environment environment) {
        SslContextBuilder builder = SslContextBuilder.forClient();
        if (NodeSettings.CA.exists(environment.settings())) {
            builder.trustManager(file(environment, NodeSettings.CA));
        }
        if (NodeSettings.CERTIFICATE.exists(environment.settings())) {
            builder.keyManager(file(environment, NodeSettings.CERTIFICATE), file(environment, NodeSettings.KEY));
        }
        try {
            return GrpcSslContexts.configure(builder, SslProvider.JDK).build();
        } catch (SSLException error) {
            throw new IllegalArgumentException("cannot use the didyoumean.tls settings", error);
        }
    }

    private static File file(Environment environment, Setting<String> name) {
        return environment.configDir().resolve(name.get(environment.settings())).toFile();
    }

    final class Connection {
        private final ManagedChannel channel;
        private final AtomicInteger calls = new AtomicInteger();
        private final AtomicBoolean probing = new AtomicBoolean();
        private volatile boolean up;

        private Connection(NettyChannelBuilder builder) {
            channel = builder.build();
        }

        /** Completes on the connections' thread, by the deadline at the latest. */
        CompletableFuture<Message> call(
                MethodDescriptor<Map<String, ?>, Message> method, Map<String, ?> request, long nanos) {
            CompletableFuture<Message> result = new CompletableFuture<>();
            Metadata headers = new Metadata();
            if (!token.isEmpty()) {
                headers.put(AUTHORIZATION, "Bearer " + token);
            }
            ClientCall<Map<String, ?>, Message> call =
                    channel.newCall(method, CallOptions.DEFAULT.withDeadlineAfter(nanos, TimeUnit.NANOSECONDS));
            calls.incrementAndGet();
            call.start(new ClientCall.Listener<>() {
                @Override
                public void onMessage(Message response) {
                    result.complete(response);
                }

                @Override
                public void onClose(Status status, Metadata trailers) {
                    calls.decrementAndGet();
                    Status.Code code = status.getCode();
                    if (up && (code == Status.Code.UNAVAILABLE || code == Status.Code.DEADLINE_EXCEEDED
                            || code == Status.Code.UNAUTHENTICATED)) {
                        up = false;
                        probe(); // One slow correction is no outage.
                    }
                    if (!result.isDone()) {
                        result.completeExceptionally(status.asRuntimeException());
                    }
                }
            }, headers);
            call.request(2);
            call.sendMessage(request);
            call.halfClose();
            return result;
        }

        private void probe() {
            if (!up && probing.compareAndSet(false, true)) {
                channel.resetConnectBackoff();
                call(REPORT, Map.of(), PROBE_NANOS).whenComplete((response, failure) -> {
                    up = failure == null;
                    probing.set(false);
                    logChange(failure);
                });
            }
        }
    }
}
