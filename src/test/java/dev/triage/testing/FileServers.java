package dev.triage.testing;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.ftpserver.ConnectionConfigFactory;
import org.apache.ftpserver.FtpServer;
import org.apache.ftpserver.FtpServerFactory;
import org.apache.ftpserver.ftplet.DefaultFtplet;
import org.apache.ftpserver.ftplet.FtpException;
import org.apache.ftpserver.ftplet.FtpRequest;
import org.apache.ftpserver.ftplet.FtpSession;
import org.apache.ftpserver.ftplet.FtpletResult;
import org.apache.ftpserver.listener.Listener;
import org.apache.ftpserver.listener.ListenerFactory;
import org.apache.ftpserver.usermanager.impl.BaseUser;
import org.apache.ftpserver.usermanager.impl.WritePermission;
import org.apache.sshd.common.file.virtualfs.VirtualFileSystemFactory;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.keyprovider.SimpleGeneratorHostKeyProvider;
import org.apache.sshd.server.session.ServerSession;
import org.apache.sshd.sftp.server.FileHandle;
import org.apache.sshd.sftp.server.Handle;
import org.apache.sshd.sftp.server.SftpEventListener;
import org.apache.sshd.sftp.server.SftpSubsystemFactory;

/**
 * A real FTP server and a real SFTP server on one folder. The user "reader" may not write. The
 * connection is cut once a file named "cut" has been written to.
 */
public final class FileServers implements AutoCloseable {
  public static final String PASSWORD = "open-sesame";

  public final AtomicInteger ftpLogins = new AtomicInteger();
  private final FtpServer ftp;
  private final Listener ftpListener;
  private final SshServer ssh = SshServer.setUpDefaultServer();

  public FileServers(Path home) throws IOException, FtpException {
    Files.createDirectories(home);
    FtpServerFactory factory = new FtpServerFactory();
    ListenerFactory listener = new ListenerFactory();
    listener.setServerAddress("127.0.0.1");
    listener.setPort(0);
    ftpListener = listener.createListener();
    factory.addListener("default", ftpListener);
    ConnectionConfigFactory connections = new ConnectionConfigFactory();
    connections.setLoginFailureDelay(0);
    factory.setConnectionConfig(connections.createConnectionConfig());
    for (String name : List.of("writer", "reader")) {
      BaseUser user = new BaseUser();
      user.setName(name);
      user.setPassword(PASSWORD);
      user.setHomeDirectory(home.toString());
      user.setAuthorities(name.equals("writer") ? List.of(new WritePermission()) : List.of());
      factory.getUserManager().save(user);
    }
    factory.getFtplets().put("faults", new FtpFaults(home));
    ftp = factory.createServer();
    ftp.start();

    SftpSubsystemFactory sftp = new SftpSubsystemFactory();
    sftp.addSftpEventListener(new SftpFaults());
    ssh.setHost("127.0.0.1");
    ssh.setKeyPairProvider(new SimpleGeneratorHostKeyProvider());
    ssh.setPasswordAuthenticator((user, password, session) -> password.equals(PASSWORD));
    ssh.setFileSystemFactory(new VirtualFileSystemFactory(home));
    ssh.setSubsystemFactories(List.of(sftp));
    ssh.start();
  }

  /** The URI of a folder, to which more options may be added. */
  public String uri(String scheme, String user, String folder) {
    boolean plain = scheme.equals("ftp");
    return "%s://%s@127.0.0.1:%d/%s?password=%s&%s"
        .formatted(
            scheme,
            user,
            plain ? ftpListener.getPort() : ssh.getPort(),
            folder,
            PASSWORD,
            plain ? "passiveMode=true&binary=true" : "useUserKnownHostsFile=false");
  }

  private final class FtpFaults extends DefaultFtplet {
    private final Path home;

    FtpFaults(Path home) {
      this.home = home;
    }

    @Override
    public FtpletResult beforeCommand(FtpSession session, FtpRequest request)
        throws FtpException, IOException {
      if (request.getCommand().equals("PASS")) {
        ftpLogins.incrementAndGet();
      } else if (request.getCommand().matches("STOR|APPE") && request.getArgument().equals("cut")) {
        Files.writeString(home.resolve("cut"), "a part");
        return FtpletResult.DISCONNECT;
      }
      return FtpletResult.DEFAULT;
    }
  }

  private static final class SftpFaults implements SftpEventListener {
    @Override
    public void opening(ServerSession session, String id, Handle handle) throws IOException {
      if (session.getUsername().equals("reader") && handle instanceof FileHandle) {
        throw new AccessDeniedException("read-only");
      }
    }

    @Override
    public void written(
        ServerSession session,
        String id,
        FileHandle handle,
        long offset,
        byte[] data,
        int start,
        int length,
        Throwable thrown) {
      if (handle.getFile().endsWith("cut")) {
        session.close(true);
      }
    }
  }

  @Override
  public void close() throws IOException {
    ftp.stop();
    ssh.stop(true);
  }
}
