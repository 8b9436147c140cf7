package dev.flinkps.cli.internal.embedded;

import java.net.InetSocketAddress;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RpcOptions;
import org.apache.flink.runtime.rpc.AddressResolution;
import org.apache.flink.runtime.rpc.RpcService;
import org.apache.flink.runtime.rpc.RpcSystem;

/** Lets Flink's parts call each other within one process. Flink's own messaging, Pekko, would take a quarter of a short run to load. */
final class DirectRpc implements RpcSystem {
    /** Ports and thread pools are for calls between processes. */
    private record Builder(Configuration config) implements RpcServiceBuilder {
        @Override
        public RpcServiceBuilder withComponentName(String name) {
            return this;
        }

        @Override
        public RpcServiceBuilder withBindAddress(String address) {
            return this;
        }

        @Override
        public RpcServiceBuilder withBindPort(int port) {
            return this;
        }

        @Override
        public RpcServiceBuilder withExecutorConfiguration(FixedThreadPoolExecutorConfiguration pool) {
            return this;
        }

        @Override
        public RpcServiceBuilder withExecutorConfiguration(ForkJoinExecutorConfiguration pool) {
            return this;
        }

        @Override
        public RpcService createAndStart() {
            return new Endpoints(config.get(RpcOptions.ASK_TIMEOUT_DURATION));
        }
    }

    @Override
    public RpcServiceBuilder localServiceBuilder(Configuration config) {
        return new Builder(config);
    }

    @Override
    public RpcServiceBuilder remoteServiceBuilder(Configuration config, String address, String ports) {
        throw noNetwork();
    }

    @Override
    public String getRpcUrl(
            String host, int port, String endpoint, AddressResolution resolution, Configuration config) {
        throw noNetwork();
    }

    @Override
    public InetSocketAddress getInetSocketAddressFromRpcUrl(String url) {
        throw noNetwork();
    }

    @Override
    public long getMaximumMessageSizeInBytes(Configuration config) {
        return Integer.MAX_VALUE;
    }

    private static UnsupportedOperationException noNetwork() {
        return new UnsupportedOperationException("An embedded Flink cannot call other processes. Use --cluster.");
    }
}
