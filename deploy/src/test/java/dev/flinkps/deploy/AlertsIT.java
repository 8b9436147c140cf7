package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.flinkps.deploy.Visits.Visit;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.flink.Models;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertsIT {
    private static final Path RULES = Processes.ROOT.resolve("deploy/prometheus");

    @TempDir
    Path folder;

    private static Set<String> namesIn(String text) {
        return Pattern.compile("flink_taskmanager_\\w+|flinkps_\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }

    @Test
    void prometheusFindsThatEachFiresWhenItShould() throws Exception {
        String promtool = System.getenv("FLINK_PS_PROMTOOL");
        Assumptions.assumeTrue(promtool != null, "FLINK_PS_PROMTOOL names no program");
        assertThat(new Processes(folder)
                        .run(List.of(
                                promtool,
                                "test",
                                "rules",
                                RULES.resolve("alerts-test.yaml").toString())))
                .contains("SUCCESS");
    }

    /** Flink's reporter that is scraped cannot be kept to loopback. The one that pushes gives the same names. */
    @Test
    void aJobOnStockFlinkAndItsServerHaveEachMetricThatTheyName() throws Exception {
        Set<String> lacking = ConcurrentHashMap.newKeySet();
        lacking.addAll(namesIn(Files.readString(RULES.resolve("alerts.yaml"))));
        assertThat(lacking).hasSizeGreaterThan(10);
        HttpServer gateway = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        gateway.createContext("/", exchange -> {
            try (exchange) {
                lacking.removeAll(
                        namesIn(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)));
                exchange.sendResponseHeaders(202, -1);
            }
        });
        gateway.start();
        String home = StockFlink.distributions().findFirst().orElseThrow();
        try (Registry registry = new Registry();
                StockFlink flink = new StockFlink(
                        home,
                        folder,
                        Map.of(
                                "metrics.reporter.push.factory.class",
                                        "org.apache.flink.metrics.prometheus.PrometheusPushGatewayReporterFactory",
                                "metrics.reporter.push.hostUrl",
                                        "http://127.0.0.1:"
                                                + gateway.getAddress().getPort(),
                                "metrics.reporter.push.interval", "1 SECONDS"))) {
            flink.enable("plugins/metrics-prometheus", "flink-metrics-prometheus");
            List<Visit> visits = Visits.upTo(9000);
            String train =
                    "train --workers 1 --servers 1 --format json --id id --time time --label-window 1m --features seen,count=rows,by=user --publish-every 1s --checkpoint-interval 1s"
                            + " --data " + Broker.shared().topic("alerts-shown") + " --labels "
                            + Broker.shared().topic("alerts-clicks") + " --schema-registry " + registry.url()
                            + " --output " + folder.resolve("model") + " --publish " + folder.resolve("versions");
            Visits.send("alerts-shown", visits.subList(0, 6000), "id,time,user,price");
            Visits.send("alerts-clicks", visits.stream().filter(Visit::click).toList(), "id,time");
            Process job = flink.application(train);
            flink.daemon("taskmanager.sh start-foreground");
            Await.until("there is a version", () -> {
                assertThat(job.isAlive()).isTrue();
                return !Models.versions(folder.resolve("versions").toString()).isEmpty();
            });
            Visits.send("alerts-shown", visits.subList(6000, 9000), "id,time,user,price,slot");
            try (Served served =
                    Served.of(LiveModel.at(folder.resolve("versions").toString()))) {
                Await.until("all metrics are there", () -> {
                    served.ask("predict", Collections.nCopies(16, "{\"user\": \"nobody\"}"));
                    lacking.removeAll(namesIn(served.get("/metrics").body()));
                    return lacking.isEmpty();
                });
            } catch (AssertionError e) {
                throw new AssertionError("Lacking are " + lacking, e);
            }
        } finally {
            gateway.stop(0);
        }
    }
}
